/,west,/d
s/,/; /g
s/([0-9]{4})-([0-9]{2})/\2 of \1/
/north/{G;s/\n/ after /}
/ after /!h
y/TZ/ u/
s/south/\U&/
