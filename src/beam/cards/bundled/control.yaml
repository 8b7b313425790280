- id: return
  polarity: higher_is_better
  aliases: [episode_return, episodic_return, mean_return, reward, episode_reward, mean_reward]
  description: Sum of the rewards of an episode, in the unit of the environment.
  scale: interval
  comparable: false

- id: success_rate
  label: success rate
  polarity: higher_is_better
  description: Share of the episodes that reach their goal.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: regret
  polarity: lower_is_better
  description: Shortfall from the best possible result, in the unit of the problem.
  scale: interval
  comparable: false
