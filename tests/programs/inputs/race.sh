#!/bin/sh
# Starts Extreme Tux Racer in a small window, and presses the keys that lead from its first screen into a race.
mkdir -p "$HOME/.config/etr"
echo '[fullscreen] 0 [res_type] 1' > "$HOME/.config/etr/options"
(
    window=$(xdotool search --sync --onlyvisible --name 'Tux Racer')
    xdotool windowfocus "$window"
    for key in Return Return Down Return Return Return; do sleep 2; xdotool key "$key"; done
) &
exec /usr/games/etr
