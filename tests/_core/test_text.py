from beam._core.text import listed


def test_a_list_is_not_cut_to_hide_one_item():
    assert listed("abcd", 3) == "a, b, c and d"
    assert listed("abcde", 3) == "a, b, c and 2 more"
