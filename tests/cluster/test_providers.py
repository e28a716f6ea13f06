"""The choice of a cluster. Nothing here starts one."""

import pytest

from kubedrill.cluster import providers
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.errors import BadInput


@pytest.mark.parametrize(
    ("options", "provider"),
    [({"node_image": "mine"}, "kind"), ({"nodes": 1}, "kind"), ({"context": "staging"}, "kubeconfig")],
)
def test_an_option_of_one_provider_chooses_it(options, provider):
    assert providers.choose(ClusterOptions(**options)).name == provider


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"provider": "kubeconfig"}, "your current context is never assumed"),
        ({"registry": "images.example/team"}, "--context NAME"),
        ({"provider": "embeded"}, "Did you mean embedded"),
        ({"context": ""}, "--context is empty"),
        ({"provider": " Embedded ", "nodes": 1}, "--nodes is for --cluster kind"),
        ({"context": "a", "node_image": "b"}, "--node-image is for --cluster kind"),
        ({"context": "a", "registry": "team"}, "HOST"),
        ({"context": "a", "registry": "images.example/Team"}, "lower-case"),
        ({"context": "a", "registry": 'images.example/a", "b'}, "HOST"),
        ({"context": "a", "registry": "images.example/kubedrill"}, "agents would see the name"),
    ],
)
def test_options_that_make_no_sense_together(options, message):
    with pytest.raises(BadInput, match=message):
        providers.choose(ClusterOptions(**options))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "contexts: [{name: staging, context: {cluster: c}}]\ncurrent-context: staging",
            "Did you mean staging?",
        ),
        (None, "there are: none"),
        ("contexts: [", "cannot use"),
        ("", "cannot use"),
    ],
)
def test_a_context_that_is_not_there(monkeypatch, tmp_path, content, message):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    if content is not None:
        (tmp_path / "config").write_text(content)
    with pytest.raises(BadInput, match=message):
        providers.usable(ClusterOptions(context="stagin"))
