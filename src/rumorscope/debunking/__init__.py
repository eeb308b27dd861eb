"""Did the debunk work, and which way of debunking works best?"""
