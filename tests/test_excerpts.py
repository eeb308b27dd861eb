from rumorscope.excerpts import excerpt, quoted, shortened


def test_a_page_keeps_line_breaks_and_a_message_does_not():
    assert shortened("one\ntwo three", 8) == "one\ntwo…"
    assert excerpt(" one\n\ttwo three", 8) == "one two…"
    assert shortened("one", 3) == "one"


def test_a_quoted_post_cannot_act_on_the_terminal():
    assert quoted("\x1b[31mred\x07\r\nalert") == "“\u2068[31mred alert\u2069”"
