services:
  main:
    network_mode: none
