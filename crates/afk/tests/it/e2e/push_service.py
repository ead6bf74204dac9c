"""A push service on loopback that also holds the browser's keys.

It prints a subscription, and then each push that is signed by the key in its argument, decrypted.
"""

import base64
import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import http_ece
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

BROWSER_KEY = ec.generate_private_key(ec.SECP256R1())
AUTH = os.urandom(16)


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def decode(text):
    return base64.urlsafe_b64decode(text + "==")


def verify(authorization):
    fields = dict(part.strip().split("=", 1) for part in authorization.removeprefix("vapid ").split(","))
    assert fields["k"] == sys.argv[1]
    signed, signature = fields["t"].rsplit(".", 1)
    halves = [int.from_bytes(half, "big") for half in (decode(signature)[:32], decode(signature)[32:])]
    sender = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decode(fields["k"]))
    sender.verify(utils.encode_dss_signature(*halves), signed.encode(), ec.ECDSA(hashes.SHA256()))
    claims = json.loads(decode(signed.split(".")[1]))
    assert claims["aud"].startswith("http://127.0.0.1") and time.time() < claims["exp"] <= time.time() + 86_400


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        verify(self.headers["Authorization"])
        assert int(self.headers["TTL"]) > 0
        body = self.rfile.read(int(self.headers["Content-Length"]))
        version = self.headers["Content-Encoding"]
        self.send_response_only(201)
        self.end_headers()
        print(http_ece.decrypt(body, private_key=BROWSER_KEY, auth_secret=AUTH, version=version).decode(), flush=True)


class Server(HTTPServer):
    timeout = 60

    def handle_timeout(self):
        sys.exit("no push came for a minute")


server = Server(("127.0.0.1", 0), Service)
point = BROWSER_KEY.public_key().public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
keys = {"p256dh": encode(point), "auth": encode(AUTH)}
print(json.dumps({"endpoint": f"http://127.0.0.1:{server.server_port}/push", "keys": keys}), flush=True)
while True:
    server.handle_request()
