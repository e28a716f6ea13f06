"""The certificate and the kubeconfig of an API that we serve on the loopback, in a drill or of a snapshot."""

import ssl
from base64 import b64encode

from kubedrill.cluster.embedded.credentials import issue_for_loopback
from kubedrill.formats import paths
from kubedrill.formats.documents import Json


def certified() -> tuple[ssl.SSLContext, str]:
    """For the server, and the authority that vouches for it, as a kubeconfig spells that."""
    with paths.temporary() as folder:
        issue_for_loopback(folder)
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(folder / "server.crt", folder / "server.key")
        return tls, b64encode((folder / "ca.crt").read_bytes()).decode()


def kubeconfig(port: int, authority: str, token: str, namespace: str) -> Json:
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority-data": authority}
    context = {"cluster": "production", "user": "on-call", "namespace": namespace}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "production",
        "contexts": [{"name": "production", "context": context}],
        "clusters": [{"name": "production", "cluster": cluster}],
        "users": [{"name": "on-call", "user": {"token": token}}],
    }
