"""What did the authorities say?"""
