# make player    writes tools/player/SchedulerPlayer.cpp again, after a change to one of its sources

.PHONY: player

player:
	tools/player/amalgamate > tools/player/SchedulerPlayer.cpp
