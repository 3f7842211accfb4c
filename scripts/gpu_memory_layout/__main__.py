from .launch import gml

if __name__ == "__main__":
    gml()
