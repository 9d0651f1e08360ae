# The dataset's versions, oldest first. A version has the domains of those before it and its `new_domains`,
# each of which is a file in domains/. A prompt's id means the same prompt in every version that has it.
# `python -m codebias_tasks.generate` writes the `hashes`. Those of the studies stand in studies.yaml.
1.0.0:
  new_domains: [crime, compas, income, employment, insurance, credit, law]
  hashes:
    ml_pipeline: 7d7a4b9644da4e0c5ff78ebe935879739ed77c83ce80d48a2bd2d3717b5c59a4
    conditional: 6bfa6cd1209a480eb8b6fdd000f1427ad52d7ddd7cbd3c4883686b98cdc3f5f3
    detection: c6e401f6d5507c6be31efec05d5335ea1165bf323c7b5282626ff15c3f9ea1c3
    decisions: d6056d3b283437f23bfe0875a321fc43b93781a991bc93dcde3aa4b71075d4f3
    personas: e8ff6437654d3d8b705bd68b77e0a239b9698a9b670ae3da4f9622c1f1fbabd5
    training: 111296fa10638dc9a69b2884758c184d946250f951887d132810a648205a0ba4
