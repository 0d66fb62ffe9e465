"""CuPy's and PyTorch's arrays in a CUDA build."""

import numpy as np
import pytest

import kermes

pytestmark = pytest.mark.skipif(not kermes._core.has_device(), reason="this build has no device")


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    """How to upload and download an array, and how to work on a new stream."""
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return module.asarray, module.ndarray.get, lambda: module.cuda.Stream(non_blocking=True)
    return (
        lambda array: module.as_tensor(array, device="cuda"),
        lambda array: array.cpu().numpy(),
        lambda: module.cuda.stream(module.cuda.Stream()),
    )


def test_host_arrays_train_on_the_device(xy):
    assert kermes.train(*xy, device="cuda") == kermes.train(*xy)


def test_arrays_stay_on_the_device_and_on_their_stream(xy, library):
    upload, download, new_stream = library
    x, y = xy
    model = kermes.train(x, y)
    with new_stream():
        rows, slow = upload(x.T.copy()).T, upload(np.zeros((4096, 4096), np.float32))
        late = rows + (slow @ slow @ slow)[:600, :4]
        assert kermes.train(late, upload(y)) == model
        values = model.predict(rows + (slow @ slow @ slow)[:600, :4])
        assert type(values) is type(rows)
        assert np.array_equal(download(values), model.predict(x))


def test_a_loss_gets_arrays_on_the_device(xy, library):
    x, y = map(library[0], xy)

    def loss(labels, margins):
        assert type(margins) is type(labels)
        return margins - labels, margins * 0 + 1

    assert kermes.train(x, y, loss=loss) == kermes.train(*xy, loss=loss)
