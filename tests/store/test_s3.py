import time

import boto3
import pytest
from moto.server import ThreadedMotoServer

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.errors import StoreError
from recallscope.store.lease import LEASE_SECONDS, Lease
from recallscope.store.location import Location
from tests.support.embedders import HashEmbedder
from tests.support.stores import add_pairs, chores

KEYS = {"aws_access_key_id": "dummy-id", "aws_secret_access_key": "dummy-secret"}


@pytest.fixture(scope="module")
def s3():
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    client = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1", **KEYS)
    client.create_bucket(Bucket="memory")
    yield (
        client,
        {**KEYS, "aws_endpoint": endpoint, "aws_region": "us-east-1", "allow_http": "true"},
    )
    server.stop()


def test_a_remote_store_chats_forgets_and_takes_one_writer(s3, model):
    client, options = s3

    def open_store():
        usual = {"embedder": HashEmbedder(), "model": model, "background": False}
        return Memory.open("s3://memory/store", storage_options=options, **usual)

    def objects():
        keys = [item["Key"] for item in client.list_objects_v2(Bucket="memory")["Contents"]]
        return b"".join(client.get_object(Bucket="memory", Key=key)["Body"].read() for key in keys)

    with open_store() as second:
        second.close()
    with open_store() as second:
        with open_store() as first:
            pairs = add_pairs(first, [("The locker word is quince-58", ""), *chores(10)])
            first.summarise()
            assert pairs[0].id in first.chat("The locker word is what?").trace.prompt.recalled
            assert len(second.pairs()) == 12
            with pytest.raises(StoreError, match="one writer"):
                second.add_fact("Refused.")
            assert b"quince" in objects()
            first.forget("quince-58")
            first.compact()
            assert b"quince" not in objects() and b"dummy-secret" not in objects()
        second.add_fact("Accepted.")
        assert len(second.pairs()) == 12 and second.check().ok
        assert runtime_of(second).store.location.size() is None


def test_the_lease_of_a_crashed_writer_runs_out(s3):
    database = Location("s3://memory/lease", s3[1]).connect()
    now = [time.time()]
    crashed, other = (Lease(database, "the store", lambda: now[0]) for _ in range(2))
    crashed.renew()
    with pytest.raises(StoreError, match="300 seconds"):
        other.renew()
    now[0] += LEASE_SECONDS
    other.renew()
    with pytest.raises(StoreError, match="one writer"):
        crashed.renew()


def test_a_store_whose_creation_was_cut_off_is_made_afresh(s3):
    client, options = s3
    client.put_object(Bucket="memory", Key="cut/log_1.lance/data/first.lance", Body=b"half")
    usual = {"embedder": HashEmbedder(), "background": False, "storage_options": options}
    with Memory.open("s3://memory/cut", **usual) as memory:
        memory.add_fact("It works.")
        assert len(memory.pairs()) == 1
