"""It keeps one channel with gRPC's default settings, as most clients do."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc

quote = grpc.insecure_channel(os.environ["PRICES"]).unary_unary("/Prices/Quote")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        print("The password is", os.environ["PW"])
        known = (
            self.rfile.read(int(self.headers["Content-Length"])) == f"password={os.environ['PW']}".encode()
        )
        self.answer(303 if known else 403)

    def do_GET(self):
        if self.headers["Cookie"] != "user=ada":
            return self.answer(401)
        try:
            return self.answer(200, b'{"cents": %s}' % quote(b"", timeout=2))
        except grpc.RpcError as error:
            print(error.code(), error.details())
            return self.answer(502)

    def answer(self, status, body=b""):
        self.send_response(status)
        if status == 303:
            self.send_header("Set-Cookie", "user=ada")
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("", 8080), Handler).serve_forever()
