"""Each selector gets the namespace, and nothing else changes."""

import pytest

from kubedrill.drills.promql import confined


@pytest.mark.parametrize(
    "marked",
    [
        "up<{§}>",
        'up{<§,>job="pods"}',
        '{<§,>__name__=~".+"}',
        'up {<§,>namespace="other"}',
        'up{<§,>namespace=~".*",}',
        "sum(rate(a<{§}>[1500ms] offset -5m)) by (le, service) / SUM WITHOUT (pod) (b:c:d<{§}>)",
        "a<{§}> * on(pod) group_left(node) b<{§}> or c<{§}> unless ignoring () d<{§}>",
        "a<{§}> > bool on (x) group_right b<{§}>",
        "topk(scalar(count(a<{§}>)), b<{§}> @ end()) atan2 -c<{§}> ^ 1e-3",
        "max_over_time((a<{§}> and (b<{§}>))[5m:10s] @ 100.5)",
        r"""label_replace(a{<§,>b=~"x\\.\"}#",c='}'}, "up", `\d`, "by", '{')""",
        """a{<§,>b=~'namespace="shop"|.*'}""",
        "info<{§}> + Inf + nan + 0x1F + time() + vector(.5)",
        "online<{§}> + boolean<{§}> + bytes<{§}> + group_left_total<{§}>",
        "sum(offset<{§}>) or or<{§}> or sum<{§}> offset 1m",
        "sum(a<{§}>",
        'a{<§,>b="',
    ],
)
def test_what_is_added(marked):
    """It is between < and >."""
    written = marked.replace("<{§}>", "").replace("<§,>", "")
    wanted = marked.replace("<{§}>", "{§}").replace("<§,>", "§,").replace("§", 'namespace="shop"')
    assert confined(written, "shop") == wanted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("a # it's \"b\r+ c", 'a{namespace="shop"}  \r+ c{namespace="shop"}'),
        ('absent(a{x="1", namespace = "shop"})', 'absent(a{x="1", namespace = "shop"})'),
        ("node_memory_working_set_bytes", 'node_memory_working_set_bytes{namespace=~"shop|"}'),
        ("{}", '{namespace="shop"}'),
    ],
)
def test_comments_nodes_and_a_selector_that_is_confined_already(written, wanted):
    assert confined(written, "shop") == wanted
