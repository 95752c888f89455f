{"groups": [{"gpu": "p5.48xlarge", "hosts": ["a1", "a2"]}, {"cc": 86, "driver": 535}]}
