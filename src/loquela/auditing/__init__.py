"""Can what should say nothing, the room and the equipment, tell the groups apart?"""
