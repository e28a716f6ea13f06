from concurrent.futures import ThreadPoolExecutor

import grpc

SERVING = b"\x08\x01"

server = grpc.server(ThreadPoolExecutor(4))
for service, method, reply in (("grpc.health.v1.Health", "Check", SERVING), ("Prices", "Quote", b"250")):
    handler = grpc.unary_unary_rpc_method_handler(lambda *_, reply=reply: reply)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, {method: handler})])
server.add_insecure_port("[::]:50051")
server.start()
server.wait_for_termination()
