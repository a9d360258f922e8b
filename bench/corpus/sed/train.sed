/ 500 [0-9]+$/d
s/^10\.([0-9]+)\./net \1 /
s/GET/get/
y/abc/ABC/
/\.css/{h;s/.*\?//;G}
s/ - / nobody /g
