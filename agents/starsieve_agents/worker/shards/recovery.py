async def recover(settings, catalogue, states):
    return {}
