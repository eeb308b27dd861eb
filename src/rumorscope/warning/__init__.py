"""Early warning: which new stories are taking off, and how likely each is to be a rumour."""
