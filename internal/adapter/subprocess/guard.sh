# Ends what assay started, once assay has gone and so closed this script's input.
# Until then it reads lines "add GROUP" and "drop GROUP". $1 names the variable
# that is set to 1 in every descendant of assay.
trap '' HUP INT TERM

groups=' '
while read -r order group; do
  case $order$groups in
    add*) groups="$groups$group " ;;
    drop*" $group "*) groups="${groups%% "$group" *} ${groups#* "$group" }" ;;
  esac
done
for group in $groups; do
  kill -s KILL -- "-$group"
done

marked() {
  if [ -r /proc/self/environ ]; then
    grep -lsF "$1=1" /proc/[0-9]*/environ | cut -d / -f 3
  else
    ps -A -E -ww -o pid= -o command= | while read -r pid rest; do
      case $rest in *"$1=1"*) echo "$pid" ;; esac
    done
  fi
}

# A process may start another just before it is ended, so look again.
for _ in 1 2 3 4 5; do
  found=$(marked "$1")
  [ -n "$found" ] || break
  for pid in $found; do
    kill -s KILL -- "-$pid"
    kill -s KILL "$pid"
  done
done
