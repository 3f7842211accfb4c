/* Stands in for slangc: it fails, with its first macro as the error. */
#include <stdio.h>

int main(int count, char **arguments) {
    printf("error: %s\n", count > 1 ? arguments[1] : "");
    return 1;
}
