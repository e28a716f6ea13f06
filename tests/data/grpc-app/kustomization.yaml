resources: [objects.yaml]
configMapGenerator: [{name: code, files: [front.py, prices.py]}]
secretGenerator: [{name: login, literals: [password=planted-9f3b7c1d]}]
generatorOptions: {disableNameSuffixHash: true}
