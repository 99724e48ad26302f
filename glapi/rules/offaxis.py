"""Off-axis projection reads the camera from uniform buffers, of which replay keeps copies in memory."""

from glapi.rules.rule import Rule

RULES = [
    Rule(r"Buffer(Data|Storage)", replay_after="buffer_cache_respecify(buffer_cache_bound(target), size, data)"),
    Rule(r"NamedBuffer(Data|Storage)", replay_after="buffer_cache_respecify(buffer, size, data)"),
    Rule(r"BufferSubData", replay_after="buffer_cache_write(buffer_cache_bound(target), offset, size, data)"),
    Rule(r"NamedBufferSubData", replay_after="buffer_cache_write(buffer, offset, size, data)"),
    Rule(r"DeleteBuffers", replay_after="buffer_cache_forget(n, buffers)"),
    Rule(r"CopyBufferSubData", replay_after="buffer_cache_forget_bound(writeTarget)"),
    Rule(r"CopyNamedBufferSubData", replay_after="buffer_cache_forget(1, &writeBuffer)"),
    Rule(r"ClearBuffer(Sub)?Data", replay_after="buffer_cache_forget_bound(target)"),
    Rule(r"ClearNamedBuffer(Sub)?Data", replay_after="buffer_cache_forget(1, &buffer)"),
    Rule(r"EndTransformFeedback", replay_after="buffer_cache_after_feedback()"),
    Rule(r"MemoryBarrier", replay_after="buffer_cache_after_barrier(barriers)"),
]
