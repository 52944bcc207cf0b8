"""Runs nginx on loopback, with the settings that the operators' manual shows."""

import ssl
import subprocess
from contextlib import contextmanager

from tests.docs.pages import examples
from tests.live import free_port, wait_for
from tests.servers import is_listening, program

_AROUND_THE_SERVER = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
    %s
}
"""
_CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -keyout arena.key -out arena.crt -subj /CN=test"


@contextmanager
def tls_proxy(folder, inside, outside, plain=None):
    """Passes the port `outside` on to the port `inside`. Yields an SSL context that trusts the proxy."""
    command = ["openssl", *_CERTIFICATE.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    trusting = ssl.create_default_context(cafile=folder / "arena.crt")
    trusting.verify_flags &= ~ssl.VERIFY_X509_STRICT

    (example,) = examples("operators/start.md", "nginx")
    server = example.text.replace(":8000", f":{inside}").replace("/etc/ssl/", "")
    server = server.replace("listen 443", f"listen 127.0.0.1:{outside}")
    server = server.replace("listen 80;", f"listen 127.0.0.1:{plain or free_port()};")
    (folder / "nginx.conf").write_text(_AROUND_THE_SERVER % server)
    with subprocess.Popen(
        [program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
    ) as nginx:
        try:
            wait_for(lambda: is_listening(outside), "nginx")
            yield trusting
        finally:
            nginx.terminate()
