apiVersion: v2
name: gitea
description: Gitea, with PostgreSQL and Valkey.
version: 0.1.0
appVersion: 1.25.5
