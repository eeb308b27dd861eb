import numpy as np
import polars as pl
import pytest
from statsmodels.stats.proportion import proportion_confint
from typer.testing import CliRunner

from rumorscope import RumorscopeError
from rumorscope.api.evaluation import checklist
from rumorscope.cli.commands import app
from rumorscope.evaluation.edits import LANGUAGES, edit, load
from rumorscope.models.stance import Reading
from rumorscope.schema import STANCES

CLAIMS = ["The flood in Italy killed 300 people on Monday.", "北京自来水含有避孕药", "شرب الماء البارد يسبب السرطان"]


@pytest.fixture
def _credulous(monkeypatch):
    """A model for which every text supports its claim."""

    class Credulous:
        def read(self, pairs):
            return Reading(np.eye(len(STANCES))[[0] * len(pairs)], np.zeros((len(pairs), 9)))

        def cut_claims(self, claims):
            return 0

    monkeypatch.setattr("rumorscope.models.baselines.stance_reader", lambda model: Credulous())


@pytest.mark.parametrize(
    ("language", "name", "claim", "edited"),
    [
        ("en", "negation", "Garlic water cures the flu.", "Garlic water does not cure the flu."),
        ("en", "negation", "Phone masts kill bees", "Phone masts do not kill bees"),
        ("en", "negation", "The cure for baldness is onion juice.", "The cure for baldness is not onion juice."),
        ("en", "negation", "The Oster bridge collapsed.", "The Oster bridge did not collapse."),
        ("en", "negation", "You can't catch measles twice.", "You can catch measles twice."),
        ("en", "antonym", "Tap water is dangerous to drink.", "Tap water is safe to drink."),
        ("en", "roles", "Salt causes gout.", "Salt is caused by gout."),
        ("en", "number", "COVID-19 lives on coins for 3,000 hours.", "COVID-19 lives on coins for 7,000 hours."),
        ("en", "place", "China sold rice to Brazil.", "China sold rice to Italy."),
        ("en", "date", "The dam broke in 2019.", "The dam broke in 2024."),
        ("en", "typo", "Eat garlic.", "Eat garilc."),
        ("zh", "negation", "喝大蒜水可以治好流感", "喝大蒜水不能治好流感"),
        ("zh", "negation", "奥斯特大桥昨晚倒塌了。", "奥斯特大桥昨晚没有倒塌。"),
        ("zh", "negation", "口罩不能预防感冒", "口罩能预防感冒"),
        ("zh", "number", "市民3月5日可领取300元", "市民3月5日可领取700元"),
        ("zh", "roles", "手机辐射导致失眠", "失眠导致手机辐射"),
        ("ar", "negation", "الثوم يعالج الإنفلونزا", "الثوم لا يعالج الإنفلونزا"),
        ("ar", "negation", "الحكومة ستفرض ضريبة", "الحكومة لن تفرض ضريبة"),
        ("ar", "negation", "أغلقت الوزارة المدارس", "لم تغلق الوزارة المدارس"),
        ("ar", "number", "إغلاق ٣٠ مدرسة", "إغلاق ٧٠ مدرسة"),
    ],
)
def test_edits(language, name, claim, edited):
    assert edit(language, name).apply(claim, claim) == edited


@pytest.mark.parametrize(
    ("language", "name", "claim"),
    [
        ("en", "negation", "Some bananas contain needles."),
        ("en", "negation", "The mayor said the dam is unsafe."),
        ("en", "negation", "People who drink milk are immune to colds."),
        ("en", "negation", "A man was arrested."),
        ("en", "negation", "Man killed in riot"),
        ("en", "negation", "Miracle cures flood the market"),
        ("en", "negation", "Masks do not stop dust and are not safe."),
        ("en", "number", "More than 40 schools have closed."),
        ("en", "number", "5G spreads COVID-19 and H1N1."),
        ("en", "number", "The school closes on March 12."),
        ("en", "place", "Nobody outside China has it."),
        ("en", "date", "The dam has leaked since 2019."),
        ("zh", "negation", "有些香蕉有毒"),
        ("zh", "negation", "能治疗癌症的草药被发现"),
        ("zh", "negation", "专家称喝醋能抗癌"),
        ("zh", "negation", "地震发生前动物逃跑"),
        ("zh", "place", "发展中国家缺少疫苗"),
        ("ar", "negation", "اكتشاف دواء يعالج السكري"),
        ("ar", "negation", "بعض اللقاحات تسبب العقم"),
        ("ar", "negation", "نفى الوزير خبر اللقاح يسبب العقم"),
    ],
)
def test_an_edit_whose_meaning_is_in_doubt_is_not_made(language, name, claim):
    assert edit(language, name).apply(claim, claim) is None


@pytest.mark.parametrize(
    ("text", "edited"),
    [
        ("Italy is under water", "Canada is under water"),
        ("Rome, Italy is under water", None),
        ("Italy is under water #italy", None),
        ("So much water", None),
    ],
)
def test_a_text_follows_its_claim_only_where_nothing_of_the_old_place_remains(text, edited):
    assert edit("en", "place").follow(text, CLAIMS[0]) == edited


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_every_edit_and_leaves_braces_alone(language):
    for test in load("tests")["tests"].values():
        change = edit(language, test["edit"])
        assert change.rules or "{0} \\1" in change.apply("{0} \\1", "{0} \\1")


@pytest.mark.usefixtures("_credulous")
def test_a_model_passes_just_the_cases_that_expect_its_answer_and_every_claim_is_counted():
    others = ["Is the water safe to drink?", "Вода в городе отравлена"]
    result = checklist(claim=CLAIMS + others)
    assert (result.cases["passed"] == (result.cases["expected"] == "support")).all()
    assert set(result.cases["original_claim"]) == set(CLAIMS)
    minimum = result.tests.filter(kind="minimum functionality")
    assert set(minimum["n"] + minimum["skipped"]) == {5}
    rows = {row["test"]: row for row in result.tests.to_dicts()}
    assert (rows["negated"]["rate"], rows["negated"]["n"]) == (0, 3)
    assert rows["the claim itself"]["low"] == pytest.approx(proportion_confint(3, 3, method="wilson")[0])
    assert (rows["denial retracted"]["rate"], rows["denial retracted"]["misread"]) == (None, 3)
    assert len(result.failures) == (result.tests["n"] - result.tests["passed"]).sum()


@pytest.mark.usefixtures("_credulous")
def test_the_users_pairs_are_edited_in_place_of_generated_ones():
    texts = ["So sad that 300 are dead in Italy", "So sad //@someone: 300 are dead", "Lies"]
    contexts, stances = ["post", "reply_to_rumor", "post"], ["support", "support", "deny"]
    pairs = pl.DataFrame({"claim": CLAIMS[0], "text": texts, "context": contexts, "stance": stances})
    cases = checklist(claim=CLAIMS[0], pairs=pairs).cases
    assert cases.filter(test="number changed in both").select("claim", "text").rows() == [
        ("The flood in Italy killed 700 people on Monday.", "So sad that 700 are dead in Italy")
    ]
    assert cases.filter(test="claim negated")["original_text"].to_list() == texts[:1]
    assert cases.filter(test="support retracted")["text"][1].startswith("So sad Update")


@pytest.mark.usefixtures("_credulous")
def test_a_large_catalogue_is_sampled_and_an_unknown_language_is_asked_for(caplog):
    assert checklist(claim=CLAIMS, sample=2).tests["n"][0] == 2
    assert "2 of 3" in caplog.text
    with pytest.raises(RumorscopeError, match="--language"):
        checklist(claim="Garlic cures flu")
    assert checklist(claim="Garlic cures flu", language="en").tests["n"][0] == 1


def test_the_command_runs_the_shipped_model(tmp_path):
    pl.DataFrame({"claim": CLAIMS[:1]}).write_csv(path := tmp_path / "claims.csv")
    assert CliRunner().invoke(app, ["checklist", str(path), "-o", str(tmp_path / "out.csv")]).exit_code == 0
    assert pl.read_csv(tmp_path / "out.csv").filter(test="the claim itself")["rate"].item() == 1
    assert (tmp_path / "out.failures.csv").exists()
    assert "Pass rates" in CliRunner().invoke(app, ["checklist", "--claim", CLAIMS[1]]).stdout
