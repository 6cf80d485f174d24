"""An Optuna sampler for noisy objectives. It knows nothing of games.

The method is a sequential response surface (Box and Wilson, 1951). Each generation of trials is
drawn from a normal distribution. A regression through all trials so far estimates the objective's
gradient and curvature at the distribution's mean. The mean then takes a damped Newton step, and
the covariance adapts to the curvature. The answer is the mean, not the best trial.

From the outside in:

    sampler.py        Optuna's interface: hands out values, and collects finished trials
    learner.py        turns a generation of trials into observations, and asks the model
      search_space.py   ranges that change, or depend on other parameters
      history.py        what each trial counts as, with pruning.py and failures.py
      checking.py       an answer that the objective is known to allow
    observations.py   what the model is told of one trial
    race.py           for a while, one model for each of two options of a switch
    model.py          the sampling distribution, and how it moves
    surface.py        the response surface: its terms, and the weights of the trials
    regression.py     Bayesian ridge regression
    axes.py           a parameter's values as positions from 0 to 1, or as numbered options
"""
