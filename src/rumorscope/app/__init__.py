"""The review app: a workspace's findings and queues, as pages and as a JSON API."""
