"""Models of a few single jobs, for hand-worked traces."""

from support import values


def jobs(declarations, *specs, **settings):
    """Each spec is (arrival, priority, blocks). Gives the time at which each job ends, by its number from 0."""
    text = f"{declarations}\nINITIAL ends,{[-1] * len(specs)}\n"
    for number, (arrival, priority, blocks) in enumerate(specs):
        body = "\n".join(blocks.split("|"))
        text += f"GENERATE 0,0,{arrival},1,{priority}\n{body}\nSAVEVALUE ends[{number}],AC1$\nENDGENERATE\n"
    return values(text, **settings)["ends"]
