"""The engine of a deployed stack, and Fargate: the only boto3 in the package."""
