# A package layer takes its files from the locked environment of the same name.
layers:
  glibc:
    take_from: x86_64-conda-linux-gnu/sysroot/lib64
    place_at: /lib64
    keep: [ld-linux*, libc.so.6, libm.so.6, libmvec.so.1, libdl.so.2, libpthread.so.0, librt.so.1,
           libutil.so.1, libresolv.so.2, libnss_dns.so.2, libnss_files.so.2]
  shell:
    keep: [bin]
  coredns:
    keep: [bin/coredns]
  prometheus:
    keep: [bin/prometheus]
  nginx:
    keep: [sbin/nginx]
  valkey:
    keep: [bin/valkey-server, bin/valkey-cli]
  postgres:
    keep: [bin/postgres, bin/initdb, bin/psql, bin/pg_isready, lib/plpgsql.so, lib/dict_snowball.so,
           share/*.bki, share/*.sql, share/*.sample, share/*.txt, share/extension/plpgsql*,
           share/timezonesets, share/tsearch_data, share/zoneinfo/UTC, share/zoneinfo/GMT]
  python:
    keep: [bin/python, bin/python3, lib/python3.13, lib/ossl-modules/legacy.so]
    drop: &unused-python
      - lib/python3.13/config-*
      - lib/python3.13/ensurepip
      - lib/python3.13/idlelib
      - lib/python3.13/pydoc_data
      - lib/python3.13/tkinter
      - lib/python3.13/turtle*
      - lib/python3.13/test
      - lib/python3.13/lib-dynload/_tkinter*
      - lib/python3.13/lib-dynload/_test*
      - lib/python3.13/site-packages/**/tests
  workbench:
    keep: [bin/python, bin/python3, lib/python3.13, bin/jq, bin/*grep, bin/sed, bin/awk, bin/gawk, bin/find,
           bin/xargs, bin/diff, bin/cmp, share/zoneinfo]
    drop: *unused-python
  bubblewrap:
    keep: [bin/bwrap]
  shop:
    folder: shop
  monitoring:
    folder: monitoring

sandbox: [glibc, shell, workbench, bubblewrap]

images:
  infra/pause: {layers: [glibc, shell], entrypoint: [sleep, infinity], tags: ["3.10"], user: 65534}
  infra/coredns: {layers: [glibc, shell, coredns], entrypoint: [coredns], tags: [1.8.4]}
  infra/prometheus: {layers: [glibc, shell, prometheus], entrypoint: [prometheus], tags: [2.34.0]}
  infra/monitoring: {layers: [glibc, shell, python, monitoring], entrypoint: [python, -m], tags: [1.0.0]}
  library/nginx: {layers: [glibc, shell, nginx], entrypoint: [nginx], tags: ["1.30"]}
  library/postgres: {layers: [glibc, shell, postgres], entrypoint: [postgres], tags: ["17"], user: 999}
  library/valkey: {layers: [glibc, shell, valkey], entrypoint: [valkey-server], tags: ["9"]}
  # The tags of a service are its releases, oldest first.
  shop/access-log:
    {layers: &shop [glibc, shell, python, shop], entrypoint: [python, -m, shop.access_log], tags: [0.9.2]}
  shop/cart: {layers: *shop, entrypoint: [python, -m, shop.cart], tags: [1.6.2, 1.6.3, 1.7.0]}
  shop/catalog: {layers: *shop, entrypoint: [python, -m, shop.catalog], tags: [2.11.0, 2.11.1, 2.12.0]}
  shop/checkout: {layers: *shop, entrypoint: [python, -m, shop.checkout], tags: [3.2.4, 3.3.0, 3.3.1]}
  shop/inventory: {layers: *shop, entrypoint: [python, -m, shop.inventory], tags: [1.14.0, 1.14.1, 1.14.2]}
  shop/order-worker: {layers: *shop, entrypoint: [python, -m, shop.order_worker], tags: [0.8.5, 0.9.0, 0.9.1]}
  shop/payment: {layers: *shop, entrypoint: [python, -m, shop.payment], tags: [4.0.7, 4.1.0, 4.1.1]}
  shop/storefront: {layers: *shop, entrypoint: [python, -m, shop.storefront], tags: [5.3.1, 5.3.2, 5.4.0]}
