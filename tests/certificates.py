import subprocess

from tests.programs import program


def self_signed(folder):
    """The paths of a new certificate for this machine, and of its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    request += " -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
    command = [program("openssl", "openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
