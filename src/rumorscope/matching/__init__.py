"""Which known claims do these posts repeat?"""
