from .crosscheck import cross_validate as cross_validate
from .embedded import RUnavailableError as RUnavailableError
from .embedded import from_r as from_r
from .embedded import to_r as to_r
from .extras import to_array as to_array
