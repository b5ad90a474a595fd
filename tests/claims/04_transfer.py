gap = helpers.paired_difference


def lead(results, first, second, budget):
    return gap(*(person_scores(results, method, budget) for method in (first, second)))


def beats_guessing(scores):
    return helpers.estimate(scores).low > 0.5


def explained(points, groups):
    """The share of the points' variance that lies between the groups."""
    table = pd.DataFrame(points)
    return table.groupby(np.asarray(groups)).transform("mean").var().sum() / table.var().sum()


pooled, recentred = vectors.values()
with claim("Who the person is matters far more than what they imagine."):
    assert explained(pooled, person) > 10 * explained(pooled, grasp.y)

with claim("Recentring removes most of that difference."):
    assert explained(recentred, person) < 0.5 * explained(pooled, person)

with claim(
    "pyRiemann's tangent_space(covs, centre) takes this very step before its logarithm, so we only "
    "have to give it each person's own centre."
):
    centre = covs[:20].mean(axis=0)
    by_hand = tangent_space(invsqrtm(centre) @ covs[:20] @ invsqrtm(centre), np.eye(len(centre)))
    assert np.allclose(by_hand, tangent_space(covs[:20], centre))

with claim("Put $w = w_0 + d$."):
    V, labels = toy_vectors[0, :9], toy_y[0, :9]
    w = update(priors[0], V, labels)
    assert np.allclose(V.T @ (2 * labels - 1 - V @ w), 10 * (w - priors[0]))  # a zero gradient

dial = {misplaced: toy_scores(misplaced) for misplaced in (0, 12, 21)}
with claim(
    "With every electrode in place, the borrowed decoder is far ahead while labels are few."
):
    assert lead(dial[0], BORROWED, OWN, 1).mean > 0.1 and lead(dial[0], BORROWED, OWN, 1).low > 0

with claim(
    "As the prior gets worse, labels have more to mend, and the borrowed curve begins to climb."
):
    climbs = [gap(*(person_scores(t, BORROWED, k) for k in (40, 0))).mean for t in dial.values()]
    assert climbs[0] + 0.03 < climbs[1] < climbs[2], climbs

with claim(
    "With every electrode misplaced, the prior is no better than a guess, and even holds the labels "
    "back."
):
    assert not beats_guessing(person_scores(dial[21], BORROWED, 0))
    assert lead(dial[21], BORROWED, OWN, 2).high < 0

with claim("The decoder that borrows nothing does not notice the dial at all."):
    assert np.allclose(*(person_scores(dial[misplaced], OWN, 5) for misplaced in (0, 21)))

with claim("The mirror does not apply to the grasp, whose classes have no sides."):
    unmirrored = adds["Grasp: borrowing (5 labels a class)"][0]
    assert np.allclose(unmirrored, person_scores(curves["Grasp"], BORROWED, 5))

added = {name: gap(*pair) for name, pair in adds.items()}
with claim("On the grasp, borrowing and recentring are both clear gains."):
    assert added["Grasp: borrowing (5 labels a class)"].low > 0
    assert added["Grasp: recentring (no labels)"].low > 0

with claim(
    "Whether labels add to its borrowed decoder is not resolved: the mean rises, but people differ "
    "too much."
):
    assert added["Grasp: all labels"].mean > 0.03 and not added["Grasp: all labels"].differs_from(0)

with claim(
    "On the fists, recentring helps, while neither the mirror nor the few labels that they have move "
    "the borrowed decoder by as much as the margin."
):
    assert added["Fists: recentring (no labels)"].low > 0
    assert added["Fists: the mirror (no labels)"].is_within(0.05)
    assert added["Fists: all labels"].is_within(0.05)

with claim("Whether borrowing still pays there at five labels is left open."):
    found = added["Fists: borrowing (5 labels a class)"]
    assert found.low < 0 and found.high > 0.05

with claim("Own labels have caught up once it stays below the margin."):
    own_rows = curves["Grasp"][curves["Grasp"]["method"] == OWN]
    for head_start, caught_up in [(0.002, True), (0.1, False)]:
        rival = own_rows.assign(method=BORROWED)
        rival["balanced_accuracy"] += head_start
        sentence = catch_up(pd.concat([own_rows, rival]), [1, 5, "all"])
        assert sentence.endswith("caught up at 1 label a class") == caught_up, sentence

with claim(
    "On both datasets the lead is widest at one label a class, and shrinks as labels arrive. "
    "Borrowing buys a head start."
):
    for name, table in curves.items():
        leads = [lead(table, BORROWED, OWN, budget) for budget in budgets[name][1:]]
        assert leads[0].low > 0 and leads[0] == max(leads) and leads[-1].mean < leads[0].mean / 2

with claim("On the grasp, it does not buy a higher ceiling."):
    assert lead(curves["Grasp"], BORROWED, OWN, "all").is_within(0.03)

with claim(
    "Even with no labels, the newcomer was recentred on whole runs, and had to sit through those."
):
    assert curves["Grasp"].query("budget == 0")["minutes"].min() > 15

with claim("Borrowing keeps its lead when the person gives under two minutes."):
    assert brief["minutes"].max() < 2 and lead(brief, BORROWED, OWN, 5).low > 0

with claim("On the grasp, even one lender gives a decoder that beats guessing."):
    assert beats_guessing(person_scores(crowds["Grasp"][1], BORROWED, 0))

with claim("On both datasets the last doubling adds less than the margin."):
    for key in [("Grasp", 4), ("Fists", 8)]:
        assert gap(*more[key][1::2]).high < 0.05

with claim("Something does cross between laboratories: with no labels the decoder beats guessing."):
    assert beats_guessing(person_scores(labs, ABROAD, 0))

with claim(
    "But lenders from the newcomer's own laboratory are clearly better, and five labels a class of "
    "one's own are as good alone as with these strangers."
):
    assert lead(labs, ABROAD, BORROWED, 0).high < 0 and lead(labs, ABROAD, OWN, 5).is_within(0.05)

with claim(
    "Here you can see labels mend a borrowed decoder: the poor prior gives way, and all three curves "
    "end together."
):
    assert gap(*(person_scores(labs, ABROAD, budget) for budget in ("all", 0))).low > 0.05
    assert all(lead(labs, ABROAD, rival, "all").is_within(0.05) for rival in (OWN, BORROWED))

with claim("The lenders' loss falls, which shows only that the network can fit them."):
    assert history["train_loss"].iloc[-1] < 0.9 * history["train_loss"].iloc[0]

with claim("Training is a random process, and a seed fixes only one of its outcomes."):
    assert np.ptp(by_seed, axis=1).mean() > 0.02

with claim(
    "The network decodes strangers on both datasets, and shows no clear lead over the tangent space."
):
    for table in zero.values():
        assert beats_guessing(person_scores(table, ZERO, 0))
        assert lead(table, ZERO, BORROWED, 0).low < 0

pretraining = gap(nets[TUNED], nets[SCRATCH])
with claim("Pretraining is what pays."):
    assert pretraining.low > 0.05

with claim(
    "Frozen features do worse than no labels at all, because the pretrained head was thrown away "
    "with what it knew."
):
    for with_head in (ZERO, "Head only"):
        assert gap(nets["Frozen features"], nets[with_head]).mean < -0.03

with claim(
    "Next to pretraining, ten labelled trials change little, however we tune on them or augment them."
):
    for name in (TUNED, "Head only", "Augmented"):
        assert abs(gap(nets[name], nets[ZERO]).mean) < pretraining.mean / 5, name

with claim(
    "On the fists, the network and the tangent space both lose several points, so the scores above "
    "owe a part to that second."
):
    assert gap(*cut["Fists", ZERO]).mean < -0.02 and gap(*cut["Fists", BORROWED]).high < 0

with claim("The grasp, whose window held only half of it, hardly changes."):
    assert gap(*cut["Grasp", BORROWED]).is_within(0.05)

departure = agreement.sub(agreement["This course, seed 0"], axis=0).abs()
with claim("From the same checkpoint, stock braindecode and this course agree."):
    assert departure["Stock, from our checkpoint"].max() < 0.01  # rounding may tip one trial
    pool = grasp.person(newcomers[0])[:40]
    few = pool[:10]
    fitted = EEGNetTransfer().pretrain(grasp[~is_new]).fit(few.X, few.y, pool.X[10:])
    W = whitening(pool.X)
    theirs = fine_tune(loaded, W @ few.X, few.y)(torch.tensor(W @ pool.X)).softmax(dim=1)
    assert np.allclose(theirs.detach(), fitted.predict_proba(pool.X), atol=0.01)

with claim("Pretrained afresh, the stock network lands nearby, as another seed would."):
    assert departure["Stock throughout"].mean() < 0.1
