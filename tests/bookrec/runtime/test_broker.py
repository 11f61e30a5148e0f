from concurrent.futures import ThreadPoolExecutor

from kombu import Connection


def test_a_message_is_never_read_half_written(tmp_path):
    folders = dict.fromkeys(["data_folder_in", "data_folder_out"], str(tmp_path))
    options = folders | {"control_folder": str(tmp_path / "control"), "polling_interval": 0}

    def queue():
        link = Connection(transport="bookrec.runtime.broker:Transport", transport_options=options)
        return link.SimpleQueue("jobs")

    sender, receiver = queue(), queue()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: [sender.put([at, "x" * 50_000]) for at in range(300)])
        assert {receiver.get(timeout=30).payload[0] for _ in range(300)} == set(range(300))
