"""Work on the GPUs of a Dask cluster. pool.py hands tasks to the workers, where remote.py runs them on the files that
travel.py has brought. search.py and collecting.py are its two uses. Only Dask's own connections are used."""
