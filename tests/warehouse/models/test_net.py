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


def test_training_outlasts_bad_epochs_then_stops_and_keeps_its_best_weights(new_net, monkeypatch):
    frames = PaddedFrames.join([np.random.default_rng(0).standard_normal((4, 2))], widest=3)
    rows = frames.rows(0)
    targets = np.full(len(frames.values), -1, np.int16)
    targets[rows] = range(4)
    net = new_net()
    assert net.frame_error(frames, targets) == np.mean(net.posteriors(frames, rows).argmax(1) != range(4))
    planted = iter([0.5, 0.6, 0.6, 0.4, 0.4, 0.5, 0.6, 0.1])
    outputs = []

    def validate(averaged, frames, validation):
        outputs.append(averaged.posteriors(frames, rows))
        return next(planted)

    monkeypatch.setattr(type(net), "frame_error", validate)
    assert net.train_while_it_helps(frames, targets, targets) == 4
    assert [np.array_equal(net.posteriors(frames, rows), one) for one in outputs] == [n == 3 for n in range(7)]
