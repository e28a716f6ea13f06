apiVersion: v1
kind: ConfigMap
metadata:
  name: colours
data:
  colour: {{ .Values.colour }}
