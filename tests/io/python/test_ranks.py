import pytest

START = """
        from mpi4py import MPI
        import pandas as pd
        world = MPI.COMM_WORLD
        table = pd.read_pickle("rows.pkl")
        ends = [0, 0, 220, 600]
        mine = table[ends[world.rank] : ends[world.rank + 1]]
"""


@pytest.fixture(autouse=True)
def rows(frame, own_folder):
    frame.sort_values(["gas", "phase"]).to_pickle("rows.pkl")


def test_ranks_give_the_model_of_one_process(script):
    script(
        START
        + """
        for columns, settings in [
            (["a", "b", "gas", "y"], {"subsample": 0.5}),
            (["a", "c", "y"], {"booster": "smooth"}),
            (["a", "b", "y"], {"loss": lambda y, margins: (margins - y, np.ones_like(margins))}),
            (["a", "gas", "phase"], {"objective": "multi:softprob"}),
        ]:
            model = kermes.train(mine[columns], columns[-1], communicator=world, **settings)
            assert model == kermes.train(table[columns], columns[-1], **settings), settings
        model.save("model.h5", world)
        assert kermes.load("model.h5", world) == model
        assert model.evaluate(mine, "phase", communicator=world) == model.evaluate(table, "phase")
        share = table[world.rank * 200 : world.rank * 200 + 200]
        fitted = kermes.Classifier(n_estimators=3).fit(share[["a", "gas"]], share.phase, communicator=world)
        assert fitted.get_booster() == kermes.Classifier(n_estimators=3).fit(table[["a", "gas"]], table.phase).model_
        box = [1, 2], [3, 5], 1e-5
        assert kermes.tabulate(np.divide, *box, communicator=world) == kermes.tabulate(np.divide, *box)
        """,
        ranks=3,
    )


def test_a_fault_on_one_rank_is_an_error_on_all(script):
    script(
        START
        + """
        def on_last(good):
            return lambda *given: good(*given) if world.rank < 2 else 1 / 0
        x = mine[["a", "c"]]
        for arguments, cause in [
            ({"x": x if world.rank < 2 else x.assign(c=pd.Timestamp(0))}, "'c'"),
            ({"y": mine.y if world.rank < 2 else mine.y[1:]}, "379"),
            ({"loss": on_last(lambda y, margins: (margins, margins * 0 + 1))}, "division"),
            ({"callbacks": [on_last(lambda _: None)]}, "division"),
            ({"validation": (x, mine.y), "eval_metric": on_last(lambda y, values: 0.0)}, "division"),
        ]:
            try:
                kermes.train(**{"x": x, "y": mine.y} | arguments, communicator=world)
            except (kermes.Error, ZeroDivisionError) as error:
                assert cause in str(error), error
            else:
                raise AssertionError(cause)
        """,
        ranks=3,
    )
