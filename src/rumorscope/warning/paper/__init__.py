"""The method of Nguyen, Li and Niederee (2017), "On Early-Stage Debunking Rumors on Twitter"."""
