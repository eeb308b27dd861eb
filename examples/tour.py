# %% [markdown]
# # A tour of rumorscope in Python
#
# Run this file as a script, or cell by cell in VS Code, Spyder or, with Jupytext, Jupyter. It reads the demo's flood in
# Marenport, where every post, person and place is invented. The first run downloads two base models, 1 GB in all.

# %%
from pathlib import Path

import polars as pl

import rumorscope

DEMO = Path(rumorscope.__file__).parent / "data" / "demo"
pl.Config(tbl_cols=-1, tbl_width_chars=160, fmt_str_lengths=80, float_precision=2)

# %% [markdown]
# ## Read an export
#
# Wherever a function takes a file, it also takes a Polars or pandas frame. Tables come back as Polars frames.

# %%
posts = rumorscope.read(DEMO / "posts.csv")
claims = rumorscope.read(claims=DEMO / "claims.csv")
print(posts.select("id", "kind", "parent_id", "text").head())
print(claims.select("id", "claim", "verdict"))

# %% [markdown]
# ## Does a text spread, deny or question a claim?
#
# `stance` is the likeliest label. The model errs often, and docs/models.md says where.

# %%
texts = ["Halvern Dam has cracked, get out now!", "Engineers found no crack in the dam.", "哈尔文大坝真的裂了吗？"]
pairs = pl.DataFrame({"claim": "Halvern Dam has cracked.", "text": texts})
print(rumorscope.stance(pairs).select("text", "stance", "p_support", "p_deny", "p_query", "p_unrelated"))

# %% [markdown]
# ## Did the debunks work?
#
# DI runs from -1, where all who take a side believe the rumour, to 1, where all reject it. Read it with its interval.
# `output=` also writes report.html, and a CSV file for each table.

# %%
result = rumorscope.analyze(posts, claims=claims, output="rumorscope-tour")
overall = result.effectiveness.filter(pl.col("claim").is_null())
print(overall.select("method", "posts", "replies", "support", "deny", "di", "di_low", "di_high"))
print(*result.notes, sep="\n")

# %% [markdown]
# The intervals are wide because they allow for the model's errors. To narrow them, check a random sample of the replies
# in the review app: `rumorscope serve rumorscope-tour`. Meanwhile, read the posts behind a figure: some are misread.

# %%
denials = result.stances.filter(claim_id="water", stance="deny").sort("p_deny", descending=True)
print(denials.select("post_id", "p_deny", "method", "text"))  # The surest and the least sure

# %% [markdown]
# ## What did the authorities say?
#
# The verdict is the model's reading, so read the evidence too.

# %%
verdicts = rumorscope.verify(posts, claims=claims, authorities=DEMO / "authorities.csv")
deciding = verdicts.select("claim_id", "verdict", id=pl.col("evidence").list.first())
print(deciding.join(posts.select("id", "author", "text"), "id", how="left"))

# %% [markdown]
# ## What was taking off on the first afternoon?
#
# `at=` hides every later post. The probability is a weak guide: it only says what to check first.

# %%
stories = rumorscope.warn(posts, at="2031-05-12T13:00Z", top=5)
print(stories.select("text", "posts", "rumor_probability", "reasons"))

# %% [markdown]
# ## How well are the articles reported?
#
# The score, from 1 to 5, rates the reporting and not whether the story is true.

# %%
articles = rumorscope.credibility(DEMO / "articles")
print(articles.select("title", "score", "score_low", "score_high"))
