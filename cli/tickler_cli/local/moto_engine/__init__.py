"""The AWS engine on moto, with the parts of AWS that moto leaves out. For `--engine moto` and for tests."""
