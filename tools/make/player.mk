# make player    writes player/SchedulerPlayer.cpp again, after a change to one of its sources

.PHONY: player

player:
	player/amalgamate > player/SchedulerPlayer.cpp
