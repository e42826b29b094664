import random

import pytest

from lab.service import paging


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("number", [0, 2, 50, 999])
def test_a_sorted_page_is_a_page_of_the_sorted_list(number, reverse):
    items = random.Random(1).sample(range(1000), 1000)

    def key(item):
        return item % 7

    whole = sorted(items, key=key, reverse=reverse)
    assert paging.of_sorted(items, number, 10, key=key, reverse=reverse) == paging.of_list(whole, number, 10)
