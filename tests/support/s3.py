"""A real S3 server, and a proxy that makes it as slow as a distant one."""

import asyncio
import json
import os
import shutil
import sys

from support.commands import ROOT

KEY, SECRET, PORT = "tester", "not-a-real-secret-0123456789", 8333
IDENTITIES = json.dumps(
    {
        "identities": [
            {
                "name": KEY,
                "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
                "actions": ["Admin", "Read", "Write", "List"],
            }
        ]
    }
)
MAKE_BUCKET = (
    "import os; from pyarrow import fs; fs.S3FileSystem(region='us-east-1', allow_bucket_creation=True, "
    "endpoint_override=os.environ['AWS_ENDPOINT_URL']).create_dir('sweeps')"
)


def server_command(address):
    """For a folder that has the `IDENTITIES` in s3.json."""
    weed = shutil.which("weed", path=f"{ROOT / '.venv/seaweedfs/bin'}:{os.environ['PATH']}")
    assert weed, "install seaweedfs, as .ci/run does"
    options = "-master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=20 -s3 -s3.port.iceberg=0"
    return [weed, "server", "-dir=.", f"-ip={address}", f"-ip.bind={address}", *options.split(), "-s3.config=s3.json"]


async def delay_requests(port, seconds):
    """On loopback. Whatever a client sends first, or after a reply, waits."""

    async def serve(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", PORT)
        answered = True

        async def relay(source, sink):
            nonlocal answered
            while chunk := await source.read(1 << 20):
                is_request, answered = sink is to_server and answered, sink is to_client
                await asyncio.sleep(seconds * is_request)
                sink.write(chunk)
            sink.close()

        await asyncio.gather(relay(from_client, to_server), relay(from_server, to_client), return_exceptions=True)

    await (await asyncio.start_server(serve, "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(delay_requests(int(sys.argv[1]), float(sys.argv[2])))
