import numpy as np
import pytest

from coartic.warehouse.models.windows import PaddedFrames

torch = pytest.importorskip("torch")


@pytest.fixture
def new_net(monkeypatch):
    from coartic.warehouse.models.net import Net

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    return lambda: Net(width=3, channels=2, outputs=4, weights=200)


def test_bfloat16_is_used_where_the_processor_has_it(new_net, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True, raising=False)
    assert new_net().precision == torch.bfloat16


def test_a_pytorch_that_cannot_tell_gives_float32(new_net, monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    net = new_net()
    frames = PaddedFrames.join([np.ones((5, 2))], widest=3)
    assert net.precision == torch.float32
    assert net.posteriors(frames, frames.rows(0)).sum(axis=1) == pytest.approx(np.ones(5))
