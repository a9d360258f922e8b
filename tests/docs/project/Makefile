all: app server

app.o: CFLAGS = -O2

app server: app.o
	$(CC) app.o -o $@

check: app
	./app input

clean:
	rm -f app server app.o
