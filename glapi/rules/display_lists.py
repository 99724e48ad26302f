"""How commands act while a display list is being compiled."""

from enum import Enum

from glapi.rules.rule import Rule
from glapi.shapes import Elements, Scalar


class Listing(Enum):
    """As replay's enum of this name has them, after `LIST_`."""

    NATIVE = "goes into the driver's own list"
    DRAW = "goes into the driver's own list, and the draw is prepared each time the list runs"
    MATRIX = "is deferred if the tracker follows matrices, and else native"
    CAPABILITY = "is deferred if the capability is a tracked one or a vertex array, and else native"
    DEFERRED = "is kept by replay, and decoded each time the list runs"
    UNLISTED = "runs at once"
    IMMEDIATE = "runs at once, and makes GL calls of its own, which must not be compiled"


MATRIX_ARITHMETIC = (
    r"(Load|Mult)(Transpose)?Matrix[df]|LoadIdentity|(Push|Pop)Matrix|(Rotate|Scale|Translate)[df]|Ortho|Frustum"
)

# Every command with a replay_ function or a replay hook must be in exactly one of these, or feed the tracker. Else the
# build stops: the driver's own list would run it without either.
STATED = {
    Listing.NATIVE: (
        r"ArrayElement|BlendFunc|End|PixelTransfer[if]|PolygonMode|VertexAttribDivisor"
        r"|wall(ArrayElement|EvaluatorMap|PixelMap)"
    ),
    Listing.DRAW: r"Begin|Rect[dfis]v?|EvalMesh[12]|wall(Multi)?Draw",
    Listing.MATRIX: f"{MATRIX_ARITHMETIC}|MatrixMode",
    Listing.CAPABILITY: r"(En|Dis)ablei?",
    Listing.DEFERRED: (
        r"CallLists?|(Push|Pop)Attrib|wallBeginCondition|EndConditionalRender|MemoryBarrier|(Raster|Window)Pos\w+"
        r"|(Viewport|Scissor)\w*|Line(Width|Stipple)|Point(Size|Parameter\w+)|Polygon(Offset\w*|Stipple)"
        r"|Accum|Bitmap|BlitFramebuffer|Clear(Accum|Buffer(fi|fv|iv|uiv))?|(Copy|Draw)Pixels|DrawBuffers?|ReadBuffer"
        r"|DrawTransformFeedback\w*|BindTexture(Unit)?|Tex(ture)?Parameter\w+|(Compressed|Copy)?TexImage[123]D"
        r"|CopyTex(ture)?SubImage[123]D|Tex(ture)?SubImage2D|ClearTexSubImage|UseProgram(Stages)?|UniformBlockBinding"
        r"|UniformSubroutinesuiv|BindProgramARB|ProgramStringARB|ProgramLocalParameter\w+"
    ),
    Listing.UNLISTED: (
        r"(Multi)?Draw(Arrays|Elements)Indirect(Count)?|(Bind|Create|Delete)VertexArrays?|VertexArrayElementBuffer"
        r"|Vertex(Attrib[IL]?)?Pointer|InterleavedArrays|(En|Dis)able(ClientState|VertexArrayAttrib)"
        r"|DisableVertexAttribArray|Vertex(Array)?(Attrib([IL]?Format|Binding)|BindingDivisor)"
        r"|(Bind|VertexArray)VertexBuffer|BindBufferOffsetEXT|ClearNamedBuffer(Sub)?Data|Tex(ture)?Buffer(Range)?"
        r"|TransformFeedbackBuffer(Base|Range)"
    ),
    Listing.IMMEDIATE: (
        r"wall((Switch|Create|Await)Context|Destroy|Restart|(Begin|End)Snapshot|Present|BindDrawable|WindowPixels"
        r"|Restore(Window|Samples)|Verify|BufferWrite|CreateShader|ShaderSource|LinkProgram|FeedbackVaryings"
        r"|RenderMode|ShareFeatures)"
        r"|(New|End)List|Delete(Buffers|Framebuffers|Lists|Program|Shader|Textures)|(Push|Pop)ClientAttrib"
        r"|ClientActiveTexture|EnableVertexAttribArray|(Bind|VertexArray)VertexBuffers|BindBuffer(sRange)?"
        r"|(Named)?Buffer((Sub)?Data|Storage)|ClearBuffer(Sub)?Data|Copy(Named)?BufferSubData"
        r"|BindFramebuffer|(Named)?Framebuffer(Texture\w*|Renderbuffer)|NamedFramebuffer(Draw|Read)Buffers?"
        r"|(Blit|Clear)NamedFramebuffer\w*|(Named)?RenderbufferStorage\w*|Bind(Textures|ImageTextures?)"
        r"|Tex(ture)?Storage(2D|[23]DMultisample)|TexImage[23]DMultisample|TextureView|Generate(Texture)?Mipmap"
        r"|CopyImageSubData|ActiveShaderProgram|BindProgramPipeline|ShaderStorageBlockBinding"
        r"|(Compile|Specialize)Shader"
    ),
}

# Of the other commands, these are UNLISTED (GL 4.6 compatibility profile, section 21.4.1). Only those that a renderer
# translates or tracks need be here: its driver knows the rest. What remains is DEFERRED if it has an object's name or
# a uniform's location to translate, and else NATIVE. A command that feeds the tracker is IMMEDIATE in place of
# UNLISTED, and DEFERRED in place of NATIVE.
NOT_COMPILED_INTO_LISTS = (
    r"(Gen|Create|Delete)\w+|\w*Named\w+|BindRenderbuffer|Framebuffer\w+|\w+Pointer|InterleavedArrays"
    r"|(En|Dis)able(ClientState|Vertex\w+)|\w*VertexArray\w*|Vertex(Attrib(I|L)?Format|AttribBinding|BindingDivisor)"
    r"|Bind(Vertex)?Buffer\w*|TransformFeedbackBuffer\w+|Tex(ture)?(Buffer|Storage)\w*|BindSamplers"
    r"|(At|De)tachShader|ShaderBinary|Bind(Attrib|FragData)Location\w*|ProgramParameteri"
    r"|DispatchComputeIndirect"
)

RULES = [
    Rule(r"CallLists", {"lists": Elements("n * list_name_bytes(type)")}, record_if="list_name_bytes(type)"),
    # Lists keep their names.
    Rule(r"(New|Call)List|DeleteLists", {"list": Scalar()}),
    Rule(r"ListBase", {"base": Scalar()}),
    Rule(r"NewList", capture_after="context_list_begun(list, mode)"),
    Rule(r"EndList", capture_after="context_list_ended()"),
    Rule(r"EndList|CallLists?", capture_after="context_may_have_left_primitive()"),
]
