"""A fresh certificate authority for each cluster, and the certificates and kubeconfigs that it signs."""

from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from kubedrill.cluster.embedded import layout

_API_NAMES = [
    "kubernetes",
    "kubernetes.default",
    "kubernetes.default.svc",
    "kubernetes.default.svc.cluster.local",
]
_ISSUER = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "kubernetes")])


def issue(folder: Path, host_port: int) -> None:
    """Fills `folder/pki` and writes `folder/kubeconfig`. The authority's key is never stored."""
    pki = folder / "pki"
    pki.mkdir(mode=0o700)
    authority = _Authority(pki)
    _write_key(pki / "service-accounts.key")
    authority.sign(
        "api",
        "kube-apiserver",
        hosts=["127.0.0.1", layout.FIRST.address, layout.API_SERVICE],
        names=_API_NAMES,
    )

    inside = f"https://{layout.FIRST.address}:{layout.API_PORT}"
    clients = {"admin": ("admin", "system:masters"), "kube-proxy": ("system:kube-proxy", None)}
    for name, (user, group) in clients.items():
        authority.sign(name, user, group)
        _write_kubeconfig(pki / f"{name}.kubeconfig", inside, Path(name))
    for node in layout.NODES:
        authority.sign(node.name, f"system:node:{node.name}", "system:nodes", hosts=[node.address])
        _write_kubeconfig(pki / f"{node.name}.kubeconfig", inside, Path(node.name))
    _write_kubeconfig(folder / "kubeconfig", f"https://127.0.0.1:{host_port}", pki / "admin")


def issue_for_loopback(folder: Path) -> None:
    """Writes server.crt and server.key, and the ca.crt that vouches for them."""
    _Authority(folder).sign("server", "localhost", hosts=["127.0.0.1"])


class _Authority:
    def __init__(self, pki: Path) -> None:
        self._pki = pki
        self._key = ec.generate_private_key(ec.SECP256R1())
        usage = x509.KeyUsage(
            True, False, False, False, False, True, False, False, False
        )  # Signs certificates.
        builder = _builder(_ISSUER, self._key).add_extension(x509.BasicConstraints(True, 0), critical=True)
        self._write("ca", builder.add_extension(usage, critical=True))

    def sign(
        self,
        name: str,
        user: str,
        group: str | None = None,
        hosts: list[str] | None = None,
        names: list[str] | None = None,
    ) -> None:
        subject = {NameOID.COMMON_NAME: user, NameOID.ORGANIZATION_NAME: group}
        builder = _builder(
            x509.Name(x509.NameAttribute(oid, value) for oid, value in subject.items() if value),
            _write_key(self._pki / f"{name}.key"),
        )
        uses = [ExtendedKeyUsageOID.CLIENT_AUTH]
        if hosts:
            uses.append(ExtendedKeyUsageOID.SERVER_AUTH)
            alternatives = [
                *(x509.IPAddress(IPv4Address(host)) for host in hosts),
                *map(x509.DNSName, names or []),
            ]
            builder = builder.add_extension(x509.SubjectAlternativeName(alternatives), critical=False)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        builder = builder.add_extension(x509.ExtendedKeyUsage(uses), critical=False)
        self._write(name, builder.add_extension(issuer, critical=False))

    def _write(self, name: str, builder: x509.CertificateBuilder) -> None:
        certificate = builder.sign(self._key, hashes.SHA256())
        _write_private(self._pki / f"{name}.crt", certificate.public_bytes(serialization.Encoding.PEM))


def _builder(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return x509.CertificateBuilder(
        issuer_name=_ISSUER,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(hours=1),
        not_valid_after=now + timedelta(days=365),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _write_key(path: Path) -> ec.EllipticCurvePrivateKey:
    key = ec.generate_private_key(ec.SECP256R1())
    form = serialization.PrivateFormat.TraditionalOpenSSL
    _write_private(path, key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()))
    return key


def _write_kubeconfig(path: Path, server: str, identity: Path) -> None:
    cluster = {"server": server, "certificate-authority": str(identity.with_name("ca.crt"))}
    user = {"client-certificate": f"{identity}.crt", "client-key": f"{identity}.key"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "embedded",
        "contexts": [{"name": "embedded", "context": {"cluster": "embedded", "user": identity.name}}],
        "clusters": [{"name": "embedded", "cluster": cluster}],
        "users": [{"name": identity.name, "user": user}],
    }
    _write_private(path, yaml.safe_dump(config).encode())


def _write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    path.write_bytes(content)
