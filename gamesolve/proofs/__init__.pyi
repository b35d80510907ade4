from .certificate import Certificate as Certificate
from .errors import FalseBoundError as FalseBoundError
from .errors import ProofError as ProofError
from .prover import certify as certify
from .verifier import verify as verify
