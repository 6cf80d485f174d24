"""An Optuna sampler for noisy objectives. It knows nothing of games.

The method is Bayesian optimisation. A Gaussian process is fitted to all trials so far. It chooses
the next generation of trials, and its peak is the answer, rather than the best trial. In a small
space the trials go wherever they would tell most. In a large one they stay near the answer, until
they are enough for the model to judge other regions.

From the outside in:

    sampler.py            Optuna's interface: hands out values, and collects finished trials
    learner.py            turns a generation of trials into observations, and asks the model
      search_space.py       ranges that change, or depend on other parameters
      history.py            what each trial counts as, with pruning.py and failures.py
      checking.py           an answer that the objective is known to allow
    observations.py       what the model is told of one trial
    model.py              the search in a fixed space
      acquisition.py        which points to play next, from those of candidates.py
      optimum.py            the answer
      challengers.py        the best point for each option that the answer does not have
    specialists.py        the same for several related objectives at once
    gaussian_process.py   the regression, with its covariance function in kernel.py
    training.py           the results that it is fitted to, denoised with regression.py
    points.py, axes.py    values as positions from 0 to 1, or as numbered options
"""
