import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from glwall.capture.ring import reader
from glwall.capture.ring.c_api import Notice
from tests.capture.launcher.producer import Producer


def test_notices_outlive_a_process_that_died_with_packets_unread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(reader.RingListener(Path("socket"), b"cache=1\n")) as listener, ThreadPoolExecutor() as pool:
        connecting = pool.submit(Producer, "socket")
        select.select([listener.fd], [], [])
        source, producer = listener.accept(spare_frames=3), connecting.result()
    for mark in (1, 2, 3):
        producer.frame(mark)
    marks = []
    while packet := source.receive():
        marks.append(source.chunk(Notice.from_buffer_copy(packet).bytes).cast("I")[1])
        source.free()
        producer.socket.close()
    source.close()
    assert marks == [1, 2, 3]
